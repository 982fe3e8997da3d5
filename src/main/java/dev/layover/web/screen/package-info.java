/** The console's screens. Each asks the facade for what it shows, and has no rule of its own. */
package dev.layover.web.screen;
