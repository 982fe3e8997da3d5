/** Runs commands of the command line for the console, each in a process of its own. */
package dev.layover.web.job;
