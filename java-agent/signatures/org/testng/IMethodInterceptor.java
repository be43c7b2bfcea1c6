package org.testng;

public interface IMethodInterceptor {}
