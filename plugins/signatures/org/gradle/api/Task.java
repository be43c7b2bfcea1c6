package org.gradle.api;

public interface Task {}
