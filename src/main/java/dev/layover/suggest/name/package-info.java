/** Compares the names of two schemas by their words, through abbreviations and synonyms. */
package dev.layover.suggest.name;
