/** Starts Python, and exchanges lines of JSON with it. */
package dev.layover.python;
