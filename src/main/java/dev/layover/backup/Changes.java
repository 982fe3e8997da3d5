package dev.layover.backup;

/**
 * What a backup found in one table.
 *
 * @param held how many of the new rows are held back because they may be corrections
 */
public record Changes(String table, long read, long added, long changed, long gone, long held) {}
