/** Reads application definitions: those in {@code schema/apps}, and users' own. */
package dev.layover.project.app;
