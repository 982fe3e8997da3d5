package dev.layover.web.http;

import java.util.List;
import java.util.Map;

/**
 * What a page shows.
 *
 * @param screen the item of the menu that it belongs to
 * @param command the words after {@code layover} that give the same in a terminal
 */
public record Page(String screen, String title, List<String> command, Map<String, ?> values) {}
