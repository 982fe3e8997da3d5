/**
 * Shows one table's mapping as a form, and writes a user's changes to it into {@code layover.yml}.
 */
package dev.layover.suggest.edit;
