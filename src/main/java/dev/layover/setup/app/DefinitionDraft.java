package dev.layover.setup.app;

import java.util.List;

/**
 * A new definition.
 *
 * @param tables the model's tables that it describes
 * @param notes what its author has yet to do or check
 */
public record DefinitionDraft(String yaml, List<String> tables, List<String> notes) {}
