/** What the readers of all kinds of files share, and what a file is by its content. */
package dev.layover.connector.file.format;
