package dev.layover.api.request;

import dev.layover.sheet.SheetKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Asks for a workbook of questions.
 *
 * @param by the columns that duplicates are found by; empty for Layover's own rules
 * @param file an absolute path
 */
public record SheetRequest(
    SheetKind kind,
    List<String> tables,
    List<String> by,
    Map<String, String> variables,
    Path file) {}
