package org.testng;

public interface ITestListener {}
