/** The commands that move a whole engagement between machines, and that end it. */
package dev.layover.cli.team;
