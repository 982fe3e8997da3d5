/**
 * Describes the staged data: its columns, keys, references, duplicates and documents. It needs no
 * destination.
 */
package dev.layover.profile;
