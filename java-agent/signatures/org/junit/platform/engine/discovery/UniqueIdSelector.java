package org.junit.platform.engine.discovery;

public class UniqueIdSelector implements org.junit.platform.engine.DiscoverySelector {}
