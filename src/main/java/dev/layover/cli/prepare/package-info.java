/**
 * The commands that get to know the staged data, and prepare it and the mapping with the client.
 */
package dev.layover.cli.prepare;
