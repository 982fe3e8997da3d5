connections:
  old: sqlite:old.db
  new: sqlite:new.db
source: old
destination: new
tables: {contacts: {}, matters: {}}
