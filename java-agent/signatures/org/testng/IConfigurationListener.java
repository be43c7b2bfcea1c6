package org.testng;

public interface IConfigurationListener {}
