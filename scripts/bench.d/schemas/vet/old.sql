-- Invented: PawLedger 97, the Access database of a small-animal veterinary clinic.

CREATE TABLE tblOwners (
  OwnerID INTEGER NOT NULL PRIMARY KEY,
  Salutation VARCHAR(10),
  Forename VARCHAR(30),
  Surname VARCHAR(40) NOT NULL,
  Address1 VARCHAR(60),
  Town VARCHAR(30),
  PostCode VARCHAR(10),
  HomeTel VARCHAR(20),
  MobileTel VARCHAR(20),
  EMail VARCHAR(80),
  SendReminders CHAR(1),
  DateRegistered VARCHAR(10)
);
INSERT INTO tblOwners VALUES
  (101, 'Mrs', 'Odile', 'Farthing', '4 Tansy Row', 'Marlbeck', 'MB1 4QT', '01632 960101', '07700 900101', 'odile.f@example.org', 'Y', '14/03/2009'),
  (102, 'Mr', 'Barnaby', 'Okoro', '17 Kiln Lane', 'Marlbeck', 'MB2 8LA', NULL, '07700 900102', 'bokoro@example.com', 'Y', '02/11/2011'),
  (104, 'Ms', 'Priya', 'Wendover', 'The Old Forge', 'Stoke Anner', 'MB7 1DD', '01632 960104', NULL, NULL, 'N', '27/06/2012'),
  (105, 'Dr', 'Callum', 'Ishida', '88 Weir Street', 'Marlbeck', 'MB1 9PE', '01632 960105', '07700 900105', 'c.ishida@example.org', 'Y', '09/01/2015'),
  (108, 'Miss', 'Tamsin', 'Rooke', '2 Glebe Close', 'Hallowby', 'MB9 3RS', NULL, '07700 900108', 'trooke@example.com', 'N', '21/08/2017'),
  (109, 'Mr', 'Emeka', 'Lindqvist', '31 Orchard Way', 'Hallowby', 'MB9 5HU', '01632 960109', '07700 900109', 'emeka.l@example.org', 'Y', '30/04/2019');

CREATE TABLE tblAnimals (
  AnimalID INTEGER NOT NULL PRIMARY KEY,
  OwnerID INTEGER NOT NULL,
  AnimalName VARCHAR(30),
  SpeciesCode CHAR(3),
  Breed VARCHAR(40),
  Colour VARCHAR(30),
  Sex CHAR(1),
  Neutered CHAR(1),
  DOB VARCHAR(10),
  ChipNo VARCHAR(15),
  Status CHAR(1),
  CardBox VARCHAR(6),
  FOREIGN KEY (OwnerID) REFERENCES tblOwners (OwnerID),
  FOREIGN KEY (SpeciesCode) REFERENCES tlkpSpecies (SpeciesCode)
);
INSERT INTO tblAnimals VALUES
  (1, 101, 'Biscuit', 'CAN', 'Border Terrier', 'Grizzle', 'M', 'Y', '12/05/2014', '900000000410231', 'A', 'B-03'),
  (2, 101, 'Mab', 'FEL', 'Domestic Shorthair', 'Tortoiseshell', 'F', 'Y', '01/09/2005', NULL, 'D', 'B-03'),
  (3, 102, 'Juno', 'CAN', 'Lurcher', 'Brindle', 'F', 'N', '23/02/2019', '900000000410877', 'A', NULL),
  (4, 104, 'Clover', 'LAP', 'Mini Lop', 'White and grey', 'F', 'Y', '15/07/2020', NULL, 'A', NULL),
  (5, 105, 'Admiral', 'FEL', 'Maine Coon', 'Silver tabby', 'M', 'Y', '30/10/2016', '900000000411502', 'A', 'D-11'),
  (6, 108, 'Pip', 'AVI', 'Budgerigar', 'Green', 'U', 'N', NULL, NULL, 'T', NULL),
  (7, 109, 'Rufus', 'CAN', 'Cocker Spaniel', 'Liver', 'M', 'N', '04/01/2021', '900000000412960', 'A', NULL);

CREATE TABLE tlkpSpecies (
  SpeciesCode CHAR(3) NOT NULL PRIMARY KEY,
  SpeciesDesc VARCHAR(30),
  SortOrder INTEGER,
  InUse CHAR(1)
);
INSERT INTO tlkpSpecies VALUES
  ('CAN', 'Dog', 1, 'Y'),
  ('FEL', 'Cat', 2, 'Y'),
  ('LAP', 'Rabbit', 3, 'Y'),
  ('AVI', 'Bird', 4, 'Y');

CREATE TABLE tblStaff (
  StaffID INTEGER NOT NULL PRIMARY KEY,
  Initials VARCHAR(4),
  StaffName VARCHAR(60),
  JobType CHAR(1),
  RegNo VARCHAR(12),
  WorkEmail VARCHAR(80),
  "Current" CHAR(1)
);
INSERT INTO tblStaff VALUES
  (1, 'HM', 'Hester Malloy', 'V', '7100412', 'hester@example.org', 'Y'),
  (2, 'DA', 'Dev Arkwright', 'V', '7100988', 'dev@example.org', 'Y'),
  (3, 'LB', 'Lotte Brandreth', 'N', 'VN20931', 'lotte@example.org', 'Y'),
  (4, 'SQ', 'Sam Quennell', 'R', NULL, 'sam@example.org', 'Y'),
  (5, 'GP', 'Giles Penhale', 'V', '6400157', 'giles@example.org', 'N'),
  (6, 'YN', 'Yara Noakes', 'N', 'VN21877', 'yara@example.org', 'Y');

CREATE TABLE tblDiary (
  DiaryID INTEGER NOT NULL PRIMARY KEY,
  AnimalID INTEGER,
  BookedWith INTEGER,
  ApptDate VARCHAR(10),
  ApptTime VARCHAR(5),
  SlotMins INTEGER,
  Reason VARCHAR(100),
  Outcome CHAR(1),
  TakenBy INTEGER,
  RowColour INTEGER,
  FOREIGN KEY (AnimalID) REFERENCES tblAnimals (AnimalID),
  FOREIGN KEY (BookedWith) REFERENCES tblStaff (StaffID)
);
INSERT INTO tblDiary VALUES
  (501, 1, 1, '06/02/2023', '09:10', 10, 'Booster', 'S', 4, 16777215),
  (502, 3, 2, '06/02/2023', '10:30', 20, 'Lame left fore', 'S', 4, 65535),
  (503, 5, 1, '14/02/2023', '16:00', 10, 'Off food', 'S', 6, 16777215),
  (504, 4, 3, '20/02/2023', '11:15', 15, 'Nail clip', 'F', 4, 255),
  (505, 7, 2, '03/03/2023', '08:45', 30, 'Ear check', 'C', 3, 255),
  (506, 7, 2, '17/03/2023', '08:45', 30, 'Ear check, rebooked', 'S', 4, 16777215),
  (507, 1, 1, '05/02/2024', '09:30', 10, 'Annual check', 'B', 4, 16777215);

CREATE TABLE tblClinicalHistory (
  HistoryID INTEGER NOT NULL PRIMARY KEY,
  AnimalID INTEGER,
  SeenBy INTEGER,
  DateSeen DATETIME,
  Wt REAL,
  "Temp" REAL,
  Findings TEXT,
  Diagnosis VARCHAR(100),
  Treatment TEXT,
  Printed CHAR(1),
  FOREIGN KEY (AnimalID) REFERENCES tblAnimals (AnimalID),
  FOREIGN KEY (SeenBy) REFERENCES tblStaff (StaffID)
);
INSERT INTO tblClinicalHistory VALUES
  (1, 2, 5, '2021-11-08 15:20:00', 2.9, 37.6, 'Thin, drinking a lot', 'Kidney disease', 'Renal diet, fluids', 'Y'),
  (2, 4, 2, '2022-06-13 12:00:00', 1.6, 39.0, 'Molar spurs on the right', 'Dental overgrowth', 'Burr under sedation', 'Y'),
  (3, 1, 1, '2023-02-06 09:14:00', 7.4, 38.5, 'Bright, slight tartar', 'Healthy', 'Booster given', 'N'),
  (4, 3, 2, '2023-02-06 10:36:00', 21.2, 38.7, 'Pain on flexing carpus', 'Sprain', 'Rest, pain relief for 5 days', 'N'),
  (5, 5, 1, '2023-02-14 16:05:00', 6.8, 39.6, 'Swelling at tail base', 'Bite abscess', 'Drained, antibiotics', 'Y'),
  (6, 7, 2, '2023-03-17 08:50:00', 13.1, NULL, 'Both ears red and waxy', 'Otitis externa', 'Drops twice daily', 'N');

CREATE TABLE tblJabs (
  JabID INTEGER NOT NULL PRIMARY KEY,
  AnimalID INTEGER,
  VaccType VARCHAR(4),
  DateGiven VARCHAR(10),
  NextDue VARCHAR(10),
  BatchNo VARCHAR(12),
  GivenBy INTEGER,
  CardSent CHAR(1),
  FOREIGN KEY (AnimalID) REFERENCES tblAnimals (AnimalID)
);
INSERT INTO tblJabs VALUES
  (1, 1, 'DHP', '06/02/2023', '06/02/2026', 'A221K04', 1, 'N'),
  (2, 1, 'LEP', '06/02/2023', '06/02/2024', 'L90B17', 1, 'Y'),
  (3, 3, 'RAB', '11/05/2022', '11/05/2025', 'R4410C', 2, 'N'),
  (4, 5, 'FLU', '19/09/2022', '19/09/2023', 'F0072D', 3, 'Y'),
  (5, 4, 'MYX', '13/06/2022', '13/06/2023', 'M318A', 2, 'Y'),
  (6, 7, 'DHP', '02/03/2021', '02/03/2022', 'A198J11', 5, 'Y');

CREATE TABLE tblPriceList (
  ItemCode VARCHAR(8) NOT NULL PRIMARY KEY,
  ItemDesc VARCHAR(60),
  ItemType CHAR(1),
  CostPrice DECIMAL(8,2),
  SellPrice DECIMAL(8,2),
  VATRate REAL,
  Discontinued CHAR(1)
);
INSERT INTO tblPriceList VALUES
  ('CONS1', 'Standard consultation', 'S', 0, 38.0, 20, 'N'),
  ('VACD', 'Dog booster', 'S', 11.2, 49.5, 20, 'N'),
  ('DENT2', 'Rabbit dental', 'S', 14.0, 95.0, 20, 'N'),
  ('PAIN10', 'Pain relief suspension 10ml', 'D', 4.35, 14.8, 20, 'N'),
  ('EARDR', 'Ear drops 15ml', 'D', 6.1, 19.25, 20, 'N'),
  ('RENAL2', 'Renal diet 2kg', 'F', 15.4, 27.99, 20, 'Y');

CREATE TABLE tblBills (
  BillID INTEGER NOT NULL PRIMARY KEY,
  BillNo VARCHAR(10),
  OwnerID INTEGER,
  BillDate VARCHAR(10),
  Nett DECIMAL(8,2),
  VAT DECIMAL(8,2),
  PaidStatus CHAR(1),
  ExportBatch INTEGER,
  FOREIGN KEY (OwnerID) REFERENCES tblOwners (OwnerID)
);
INSERT INTO tblBills VALUES
  (1, 'B21-0877', 101, '08/11/2021', 65.99, 13.2, 'P', 41),
  (2, 'B22-0412', 104, '13/06/2022', 95.0, 19.0, 'W', 48),
  (3, 'B23-0101', 101, '06/02/2023', 49.5, 9.9, 'P', 56),
  (4, 'B23-0102', 102, '06/02/2023', 52.8, 10.56, 'P', 56),
  (5, 'B23-0140', 105, '14/02/2023', 38.0, 7.6, 'O', 56),
  (6, 'B23-0233', 109, '17/03/2023', 38.5, 7.7, 'O', NULL);

CREATE TABLE tblBillItems (
  BillItemID INTEGER NOT NULL PRIMARY KEY,
  BillID INTEGER,
  ItemCode VARCHAR(8),
  AnimalID INTEGER,
  Qty REAL,
  PriceEach DECIMAL(8,2),
  FOREIGN KEY (BillID) REFERENCES tblBills (BillID),
  FOREIGN KEY (ItemCode) REFERENCES tblPriceList (ItemCode)
);
INSERT INTO tblBillItems VALUES
  (1, 1, 'CONS1', 2, 1, 38.0),
  (2, 1, 'RENAL2', 2, 1, 27.99),
  (3, 2, 'DENT2', 4, 1, 95.0),
  (4, 3, 'VACD', 1, 1, 49.5),
  (5, 4, 'CONS1', 3, 1, 38.0),
  (6, 4, 'PAIN10', 3, 1, 14.8),
  (7, 5, 'CONS1', 5, 1, 38.0),
  (8, 6, 'EARDR', 7, 2, 19.25);

CREATE TABLE tblSupplierPayments (
  PaymentID INTEGER NOT NULL PRIMARY KEY,
  PaidTo VARCHAR(50),
  PaymentDate VARCHAR(10),
  Amount DECIMAL(8,2),
  ChequeNo VARCHAR(8)
);
INSERT INTO tblSupplierPayments VALUES
  (1, 'Annervale Drug Supply', '31/01/2023', 1840.22, '004411'),
  (2, 'Marlbeck Laundry', '31/01/2023', 96.0, '004412'),
  (3, 'Hallowby Gases', '15/02/2023', 212.4, '004413'),
  (4, 'Annervale Drug Supply', '28/02/2023', 1622.75, '004414'),
  (5, 'Quillon Labs', '28/02/2023', 430.0, '004415'),
  (6, 'Marlbeck Laundry', '31/03/2023', 102.0, '004416');
