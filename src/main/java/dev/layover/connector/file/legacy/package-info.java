/**
 * Reads what old systems leave behind: Access databases, dBase and FoxPro tables, and XML exports.
 */
package dev.layover.connector.file.legacy;
