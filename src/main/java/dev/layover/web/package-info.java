/**
 * The console: a second front end on the {@code api} facade, served to a browser on the same
 * machine.
 */
package dev.layover.web;
