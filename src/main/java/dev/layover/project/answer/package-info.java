/** Reads and writes the client's answers, which a project keeps in its folder {@code answers}. */
package dev.layover.project.answer;
