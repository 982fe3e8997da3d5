/** CSV, Excel and JSON files as sources. */
package dev.layover.connector.file;
