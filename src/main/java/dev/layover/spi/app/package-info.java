/**
 * Describes a web API as data: the calls that read and write each of its tables, and how its fields
 * are spelt.
 */
package dev.layover.spi.app;
