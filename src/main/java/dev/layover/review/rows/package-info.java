/** Reads and edits staged rows a page at a time, for a grid. */
package dev.layover.review.rows;
