/**
 * Proposes a mapping from the staged tables to a destination or a model, and writes it into the
 * project.
 */
package dev.layover.suggest;
