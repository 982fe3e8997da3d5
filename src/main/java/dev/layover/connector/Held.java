package dev.layover.connector;

/**
 * A record as a destination holds it.
 *
 * @param resultId its key: see {@link ResultIds}
 * @param json an object of all its columns, on one line; empty where only the key is known
 */
public record Held(String resultId, String json) implements Outcome {}
