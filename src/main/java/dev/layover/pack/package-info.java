/** Writes a whole engagement into one file, opens such a file, and removes an engagement's data. */
package dev.layover.pack;
