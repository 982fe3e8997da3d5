/** Writes the rows of a query as a file, for any front end. */
package dev.layover.api.export;
