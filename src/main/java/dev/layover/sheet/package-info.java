/** Writes workbooks of questions for the client, and keeps the answers in the project. */
package dev.layover.sheet;
