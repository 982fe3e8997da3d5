/**
 * The use cases that come before there is any staging: new projects and application definitions.
 */
package dev.layover.api.setup;
