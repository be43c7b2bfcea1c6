package org.eclipse.aether.repository;

public class RemoteRepository {}
