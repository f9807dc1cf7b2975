CREATE TABLE loans (
    id INTEGER PRIMARY KEY,
    year INTEGER NOT NULL,
    month INTEGER NOT NULL,
    branch TEXT NOT NULL,
    genre TEXT NOT NULL
);
