package net.jqwik.api.lifecycle;

public interface PropertyAttributes {
    java.util.Optional<String> seed();

    void setSeed(String seed);
}
