/** Turns what the screens return into pages, JSON and downloads, in which no secret shows. */
package dev.layover.web.http;
