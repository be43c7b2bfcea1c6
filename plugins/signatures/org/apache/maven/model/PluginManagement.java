package org.apache.maven.model;

import java.util.Map;

public class PluginManagement {
    public native Map<String, Plugin> getPluginsAsMap();
}
