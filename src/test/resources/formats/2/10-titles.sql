update matters set title = upper(title);
