package dev.layover.api.request;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a new project.
 *
 * @param directory its folder, from the one that Layover was opened on
 * @param driver the jar of a JDBC driver that the source needs
 * @param encoding that of the source's files
 * @param tables the source's tables to take; empty for all
 * @param template a universal model to start from
 * @param model the model to go through; null for that of either side's application, if any
 * @param pattern names the levels of a tree of documents
 * @param inventory whether backups only list such a tree
 */
public record InitRequest(
    Path directory,
    @Nullable String source,
    @Nullable String destination,
    @Nullable String driver,
    @Nullable String encoding,
    List<String> tables,
    @Nullable String template,
    @Nullable String model,
    @Nullable String pattern,
    boolean inventory) {}
