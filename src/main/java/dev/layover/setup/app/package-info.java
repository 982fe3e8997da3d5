/** Drafts projects between applications, and helps to write an application's definition. */
package dev.layover.setup.app;
