package org.gradle.api.tasks.testing;

public class TestFrameworkOptions {}
