-- Invented: CallTrak, an in-house IT help desk written in Visual Basic, with Hungarian prefixes on its columns.

CREATE TABLE Dept (
  lngDeptID INTEGER NOT NULL PRIMARY KEY,
  strDeptName NVARCHAR(40),
  strCostCtr NVARCHAR(8),
  strFaxNo NVARCHAR(16)
);
INSERT INTO Dept VALUES
  (1, 'Finance', 'CC-110', '01632 960601'),
  (2, 'Personnel', 'CC-120', '01632 960602'),
  (3, 'Dispatch', 'CC-310', NULL),
  (4, 'Design Office', 'CC-220', NULL),
  (5, 'Sales', 'CC-410', '01632 960605'),
  (6, 'Legal', 'CC-130', NULL);

CREATE TABLE Caller (
  lngCallerID INTEGER NOT NULL PRIMARY KEY,
  strFirst NVARCHAR(25),
  strLast NVARCHAR(30),
  strNTLogin NVARCHAR(20),
  strMail NVARCHAR(60),
  strExtn NVARCHAR(6),
  lngDeptID INTEGER,
  lngBossID INTEGER,
  blnVIP SMALLINT,
  strPager NVARCHAR(12),
  FOREIGN KEY (lngDeptID) REFERENCES Dept (lngDeptID)
);
INSERT INTO Caller VALUES
  (21, 'Agnes', 'Thorley', 'athorley', 'agnes.thorley@example.com', '2201', 1, NULL, -1, '4410'),
  (22, 'Milo', 'Bankole', 'mbankole', 'milo.bankole@example.com', '2214', 1, 21, 0, NULL),
  (23, 'Renata', 'Quill', 'rquill', 'renata.quill@example.com', '2305', 2, 21, 0, NULL),
  (24, 'Stefan', 'Oyelaran', 'soyelaran', 'stefan.oyelaran@example.com', '2750', 3, 26, 0, '4472'),
  (25, 'Bryony', 'Marsh', 'bmarsh', 'bryony.marsh@example.com', '2533', 4, 26, 0, NULL),
  (26, 'Hamid', 'Crewe', 'hcrewe', 'hamid.crewe@example.com', '2600', 5, NULL, -1, NULL);

CREATE TABLE Tech (
  lngTechID INTEGER NOT NULL PRIMARY KEY,
  strTechName NVARCHAR(50),
  strMail NVARCHAR(60),
  strQueue NVARCHAR(4),
  bytAccess TINYINT,
  blnEnabled SMALLINT,
  strGridLayout NVARCHAR(30)
);
INSERT INTO Tech VALUES
  (1, 'Corin Vasey', 'corin@example.com', 'SD', 9, -1, '80,200,120'),
  (2, 'Dalia Penrose', 'dalia@example.com', 'SD', 1, -1, NULL),
  (3, 'Eamon Stitt', 'eamon@example.com', 'NET', 5, -1, '60,240,90'),
  (4, 'Freya Adair', 'freya@example.com', 'APPS', 1, -1, NULL),
  (5, 'Gideon Mbeki-Ross', 'gideon@example.com', 'DESK', 1, 0, NULL),
  (6, 'Hana Lovick', 'hana@example.com', 'DESK', 5, -1, '80,180,140');

CREATE TABLE ProblemType (
  intTypeID INTEGER NOT NULL PRIMARY KEY,
  strTypeDesc NVARCHAR(40),
  lngDefTech INTEGER,
  intListPos INTEGER,
  FOREIGN KEY (lngDefTech) REFERENCES Tech (lngTechID)
);
INSERT INTO ProblemType VALUES
  (1, 'Printing', 6, 30),
  (2, 'Passwords and access', 2, 10),
  (3, 'Network', 3, 40),
  (4, 'Software', 4, 20),
  (5, 'Hardware', 6, 50);

CREATE TABLE CallStatus (
  chrStatus CHAR(1) NOT NULL PRIMARY KEY,
  strMeaning NVARCHAR(30),
  blnStopClock SMALLINT,
  lngColour INTEGER
);
INSERT INTO CallStatus VALUES
  ('N', 'Just logged', 0, 255),
  ('A', 'Being worked on', 0, 65535),
  ('W', 'Waiting for caller', -1, 16776960),
  ('F', 'Fixed', -1, 65280),
  ('C', 'Closed', -1, 12632256);

CREATE TABLE Kit (
  lngKitID INTEGER NOT NULL PRIMARY KEY,
  strTagNo NVARCHAR(10),
  strKitType NVARCHAR(3),
  strMake NVARCHAR(20),
  strModel NVARCHAR(30),
  strSN NVARCHAR(20),
  lngIssuedTo INTEGER,
  dtmBought NVARCHAR(11),
  curCost MONEY,
  dtmWarrEnd NVARCHAR(11),
  dtmPATTest NVARCHAR(11),
  FOREIGN KEY (lngIssuedTo) REFERENCES Caller (lngCallerID)
);
INSERT INTO Kit VALUES
  (1, 'IT00412', 'PC', 'Norvane', 'Tower 300', 'NV3K81120', 22, '12-Mar-2019', 610, '12-Mar-2022', '04-Oct-2022'),
  (2, 'IT00455', 'LAP', 'Norvane', 'Slate 14', 'NVS140977', 21, '03-Jun-2021', 1040, '03-Jun-2024', '04-Oct-2022'),
  (3, 'IT00318', 'PRN', 'Inkham', 'LP-60', 'IK6000431', NULL, '20-Nov-2017', 385.5, '20-Nov-2018', '05-Oct-2022'),
  (4, 'IT00470', 'MOB', 'Tellis', 'T8', 'TL8844102', 26, '15-Jan-2022', 429, '15-Jan-2024', NULL),
  (5, 'IT00461', 'PC', 'Corvid', 'Studio X', 'CVX220019', 25, '09-Sep-2021', 1895, '09-Sep-2024', '06-Oct-2022'),
  (6, 'IT00433', 'LAP', 'Norvane', 'Slate 13', 'NVS130215', 23, '27-Feb-2020', 880, '27-Feb-2023', '04-Oct-2022');

CREATE TABLE CallLog (
  lngCallNo INTEGER NOT NULL PRIMARY KEY,
  lngCallerID INTEGER,
  lngOwner INTEGER,
  intTypeID INTEGER,
  lngKitID INTEGER,
  strBrief NVARCHAR(80),
  memProblem NTEXT,
  bytSeverity TINYINT,
  chrStatus CHAR(1),
  chrVia CHAR(1),
  dtmLogged DATETIME,
  dtmFixed DATETIME,
  FOREIGN KEY (lngCallerID) REFERENCES Caller (lngCallerID),
  FOREIGN KEY (lngOwner) REFERENCES Tech (lngTechID),
  FOREIGN KEY (intTypeID) REFERENCES ProblemType (intTypeID),
  FOREIGN KEY (chrStatus) REFERENCES CallStatus (chrStatus)
);
INSERT INTO CallLog VALUES
  (10231, 22, 2, 2, NULL, 'Locked out', 'Account locked after holiday.', 3, 'C', 'T', '2023-04-03 08:41:00', '2023-04-03 08:50:00'),
  (10232, 24, 6, 1, 3, 'Labels print blank', 'Every second label is empty.', 2, 'F', 'T', '2023-04-03 10:05:00', '2023-04-04 14:20:00'),
  (10233, 21, 3, 3, 2, 'VPN drops', 'Drops every ten minutes from home.', 1, 'A', 'E', '2023-04-04 07:55:00', NULL),
  (10234, 25, 4, 4, 5, 'Drawing package crashes', 'Closes when exporting large files.', 3, 'W', 'E', '2023-04-05 11:30:00', NULL),
  (10235, 23, NULL, 5, 6, 'Sticky key', 'The space bar sticks now and then.', 4, 'N', 'W', '2023-04-06 13:12:00', NULL),
  (10236, 26, 1, 2, 4, 'No mail on phone', 'Asks for a password over and over.', 2, 'C', 'W', '2023-04-06 15:47:00', '2023-04-06 16:10:00');

CREATE TABLE CallAction (
  lngActionID INTEGER NOT NULL PRIMARY KEY,
  lngCallNo INTEGER,
  lngTechID INTEGER,
  dtmWhen DATETIME,
  memAction NTEXT,
  intMins INTEGER,
  blnHidden SMALLINT,
  strWkstn NVARCHAR(12),
  FOREIGN KEY (lngCallNo) REFERENCES CallLog (lngCallNo),
  FOREIGN KEY (lngTechID) REFERENCES Tech (lngTechID)
);
INSERT INTO CallAction VALUES
  (1, 10231, 2, '2023-04-03 08:49:00', 'Unlocked the account.', 5, 0, 'HD-PC02'),
  (2, 10232, 6, '2023-04-03 11:00:00', 'Cleaned the sensor, no change.', 25, 0, 'HD-PC06'),
  (3, 10232, 6, '2023-04-04 14:18:00', 'Replaced the roller.', 40, 0, 'HD-PC06'),
  (4, 10233, 3, '2023-04-04 09:20:00', 'Suspect the home router.', 30, -1, 'HD-PC03'),
  (5, 10234, 4, '2023-04-05 14:02:00', 'Please send a file that fails.', 10, 0, 'HD-PC04'),
  (6, 10236, 1, '2023-04-06 16:08:00', 'Removed and added the mail profile.', 20, 0, 'HD-PC01'),
  (7, 10233, 1, '2023-04-06 17:00:00', 'Chase this first thing tomorrow.', 2, -1, 'HD-PC01');

CREATE TABLE FAQ (
  lngFAQID INTEGER NOT NULL PRIMARY KEY,
  strQuestion NVARCHAR(100),
  memAnswer NTEXT,
  intTypeID INTEGER,
  lngWrittenBy INTEGER,
  lngHits INTEGER,
  chrLive CHAR(1),
  dtmAmended NVARCHAR(11)
);
INSERT INTO FAQ VALUES
  (1, 'How do I change my password?', 'Open account settings and choose Change.', 2, 2, 412, 'Y', '10-Jan-2023'),
  (2, 'How do I add a printer?', 'Pick your floor from the printer list.', 1, 6, 233, 'Y', '22-Aug-2022'),
  (3, 'How do I connect from home?', 'Start the VPN client and sign in.', 3, 3, 590, 'Y', '01-Mar-2023'),
  (4, 'Can I install my own software?', 'No. Log a call and we will review it.', 4, 4, 87, 'Y', '14-Nov-2021'),
  (5, 'How do I use dial-up?', 'Plug the modem into a telephone socket.', 3, 5, 19, 'N', '05-May-2008'),
  (6, 'How do I borrow a laptop?', 'Ask the desk two days ahead.', 5, 1, 64, 'Y', '30-Sep-2022');

CREATE TABLE OnCallRota (
  lngRotaID INTEGER NOT NULL PRIMARY KEY,
  lngTechID INTEGER,
  dtmFrom NVARCHAR(11),
  dtmTo NVARCHAR(11),
  curAllowance MONEY,
  FOREIGN KEY (lngTechID) REFERENCES Tech (lngTechID)
);
INSERT INTO OnCallRota VALUES
  (1, 1, '06-Mar-2023', '12-Mar-2023', 90),
  (2, 3, '13-Mar-2023', '19-Mar-2023', 90),
  (3, 6, '20-Mar-2023', '26-Mar-2023', 90),
  (4, 4, '27-Mar-2023', '02-Apr-2023', 90),
  (5, 2, '03-Apr-2023', '09-Apr-2023', 135),
  (6, 3, '10-Apr-2023', '16-Apr-2023', 135);

CREATE TABLE AppErrorLog (
  lngErrID INTEGER NOT NULL PRIMARY KEY,
  dtmLogged DATETIME,
  strForm NVARCHAR(30),
  lngErrNo INTEGER,
  memProblem NTEXT
);
INSERT INTO AppErrorLog VALUES
  (1, '2023-03-02 09:01:00', 'frmCall', 94, 'Empty value where text was expected'),
  (2, '2023-03-09 12:44:00', 'frmSearch', 13, 'Wrong type in date box'),
  (3, '2023-03-15 16:20:00', 'frmReports', 53, 'Report template missing'),
  (4, '2023-03-21 08:32:00', 'frmCall', 3260, 'Record locked by another user'),
  (5, '2023-03-30 10:17:00', 'frmKit', 6, 'Number too large'),
  (6, '2023-04-04 14:25:00', 'frmCall', 3260, 'Record locked by another user');
