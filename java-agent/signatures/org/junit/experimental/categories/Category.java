package org.junit.experimental.categories;

public @interface Category {
    Class<?>[] value();
}
