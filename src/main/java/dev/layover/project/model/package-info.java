/** Reads the universal models in {@code schema/models}. */
package dev.layover.project.model;
