-- Invented: the home-made membership register of the Friends of Withy Marsh, a conservation charity, named in plain English.

CREATE TABLE people (
  roll_number integer NOT NULL PRIMARY KEY,
  christian_name text,
  surname text not null,
  house_and_road text,
  post_town text,
  postcode text,
  telephone text,
  electronic_mail text,
  branch text,
  standing text,
  wants_magazine text,
  introduced_by integer
);
INSERT INTO people VALUES
  (1204, 'Edith', 'Carraway', '3 Sedge Lane', 'Withyford', 'WF81 2LP', '01632 960701', 'edith.c@example.org', 'WF', 'G', 'yes', NULL),
  (1377, 'Lionel', 'Abiodun', 'The Reeds, Drove End', 'Fenny Cross', 'WF84 6AD', '01632 960702', NULL, 'FC', 'L', 'no', 1204),
  (1502, 'Saskia', 'Holloway-Dean', '27 Bittern Road', 'Withyford', 'WF81 7RE', '07700 900703', 'saskia.hd@example.com', 'WF', 'G', 'yes', 1204),
  (1618, 'Tariq', 'Pomfret', '9 Lock Cottages', 'Eelbrook', 'WF86 1BN', '07700 900704', 'tpomfret@example.org', 'EB', 'G', 'no', NULL),
  (880, 'Mabel', 'Ostrander', '1 Almshouse Yard', 'Saltby', 'WF88 3TC', '01632 960705', NULL, 'SB', 'D', 'no', NULL),
  (1733, 'Jun', 'Featherby', '64 High Causeway', 'Otterley', 'WF83 9WS', '07700 900706', 'junf@example.com', 'OT', 'R', 'no', 1502),
  (1790, 'Cleo', 'Marchbank', '12 Osier Close', 'Teal End', 'WF85 4HH', '07700 900707', 'cleo.m@example.org', 'TE', 'G', 'yes', 1618);

CREATE TABLE branches (
  letters text NOT NULL PRIMARY KEY,
  known_as text,
  meeting_place text,
  founded text,
  secretary integer,
  pigeonhole integer
);
INSERT INTO branches VALUES
  ('WF', 'Withyford and District', 'Corn Hall', '01.05.1974', 1204, 1),
  ('FC', 'Fenny Cross', 'Chapel schoolroom', '12.10.1981', 1377, 2),
  ('EB', 'Eelbrook', 'Lock keeper''s hut', '20.03.1990', 1618, 3),
  ('SB', 'Saltby', 'Library annexe', '07.09.1978', NULL, 4),
  ('OT', 'Otterley', 'Village hall', '15.01.2003', NULL, 5),
  ('TE', 'Teal End', 'Visitor centre', '28.06.2015', 1790, 6);

CREATE TABLE grades (
  letter text NOT NULL PRIMARY KEY,
  wording text,
  yearly_rate numeric,
  may_vote text,
  card_colour text
);
INSERT INTO grades VALUES
  ('O', 'Ordinary', 30, 'Y', 'green'),
  ('F', 'Family', 48, 'Y', 'blue'),
  ('S', 'Student', 12, 'N', 'yellow'),
  ('C', 'Concession', 18, 'Y', 'white');

CREATE TABLE subscriptions (
  entry integer NOT NULL PRIMARY KEY,
  member integer,
  grade text,
  runs_from text,
  runs_until text,
  sum_paid numeric,
  paid_by text,
  card_posted text,
  ledger_page text,
  FOREIGN KEY (member) REFERENCES people (roll_number),
  FOREIGN KEY (grade) REFERENCES grades (letter)
);
INSERT INTO subscriptions VALUES
  (1, 1204, 'C', '01.04.2022', '31.03.2023', 18, 'DD', '08.04.2022', '22/4'),
  (2, 1204, 'C', '01.04.2023', '31.03.2024', 18, 'DD', '11.04.2023', '23/2'),
  (3, 1377, 'O', '01.04.2020', '31.03.2021', 30, 'CHQ', '20.04.2020', '20/7'),
  (4, 1502, 'F', '01.06.2023', '31.05.2024', 48, 'CC', '05.06.2023', '23/9'),
  (5, 1618, 'O', '01.01.2023', '31.12.2023', 30, 'DD', NULL, '23/1'),
  (6, 1733, 'S', '01.10.2021', '30.09.2022', 12, 'CSH', '04.10.2021', '21/15'),
  (7, 1790, 'O', '01.07.2023', '30.06.2024', 30, 'CC', NULL, '23/11');

CREATE TABLE appeals (
  short_name text NOT NULL PRIMARY KEY,
  heading text,
  opened text,
  closed text,
  hoped_for numeric,
  letters_sent integer
);
INSERT INTO appeals VALUES
  ('HIDE19', 'A new hide for the north pool', '01.03.2019', '30.11.2019', 15000, 1100),
  ('XMAS20', 'Christmas appeal 2020', '15.11.2020', '15.01.2021', 4000, 950),
  ('BOARD21', 'Mend the boardwalk', '01.05.2021', '31.10.2021', 22000, 1240),
  ('OTTER22', 'Bring back the otter', '01.02.2022', '31.12.2022', 9000, 1300),
  ('LAND23', 'Buy Long Meadow', '01.01.2023', NULL, 120000, 2100),
  ('SCHOOL23', 'Pond days for schools', '01.04.2023', NULL, 3500, 400);

CREATE TABLE gifts (
  entry integer NOT NULL PRIMARY KEY,
  giver integer,
  appeal text,
  day_received text,
  sum_given numeric,
  purse text,
  tax_reclaimable text,
  keep_name_private text,
  thanked text,
  remarks text,
  paying_in_slip text,
  FOREIGN KEY (giver) REFERENCES people (roll_number)
);
INSERT INTO gifts VALUES
  (1, 880, 'HIDE19', '14.03.2019', 500, 'BLD', 'N', 'Y', '18.03.2019', 'In memory of her brother', '000412'),
  (2, 1377, 'XMAS20', '09.12.2020', 25, 'GEN', 'Y', 'N', '04.01.2021', NULL, '000498'),
  (3, 1204, 'BOARD21', '22.05.2021', 100, 'BLD', 'Y', 'N', '25.05.2021', 'Two planks', '000530'),
  (4, 1502, 'LAND23', '30.01.2023', 250, 'LAND', 'Y', 'N', '02.02.2023', NULL, '000641'),
  (5, 1618, NULL, '17.03.2023', 40, 'GEN', 'N', 'Y', NULL, 'Handed in at the gate', '000655'),
  (6, 1790, 'SCHOOL23', '12.07.2023', 60, 'EDU', 'Y', 'N', NULL, 'From a cake sale', '000689'),
  (7, 1204, 'LAND23', '01.08.2023', 1000, 'LAND', 'Y', 'Y', '03.08.2023', NULL, '000694');

CREATE TABLE outings (
  outing_number integer NOT NULL PRIMARY KEY,
  what text,
  held_on text,
  start_time text,
  whereabouts text,
  sort text,
  places integer,
  charge numeric,
  run_by text,
  tea_rota text
);
INSERT INTO outings VALUES
  (1, 'Dawn chorus', '06.05.2023', '04:45', 'North pool car park', 'W', 20, 5, 'WF', 'Edith'),
  (2, 'Eels and their travels', '18.05.2023', '19:30', 'Corn Hall', 'T', 80, 3, 'WF', 'Saskia'),
  (3, 'Reed cutting', '10.06.2023', '10:00', 'South dyke', 'P', 15, 0, 'EB', 'Tariq'),
  (4, 'Annual meeting', '24.06.2023', '14:00', 'Visitor centre', 'A', 120, 0, NULL, 'Committee'),
  (5, 'Bats at dusk', '11.08.2023', '20:30', 'Lock bridge', 'W', 16, 6, 'TE', NULL),
  (6, 'Marsh flowers', '14.09.2023', '19:00', 'Village hall', 'T', 50, 3, 'OT', 'Cleo');

CREATE TABLE names_down (
  outing integer,
  person integer,
  put_down_on text,
  extra_heads integer,
  turned_up text,
  special_needs text,
  lift_offered text,
  PRIMARY KEY (outing, person),
  FOREIGN KEY (outing) REFERENCES outings (outing_number),
  FOREIGN KEY (person) REFERENCES people (roll_number)
);
INSERT INTO names_down VALUES
  (1, 1204, '12.04.2023', 0, 'Y', 'Level paths only', 'N'),
  (1, 1502, '14.04.2023', 3, 'Y', NULL, 'Y'),
  (2, 1618, '02.05.2023', 1, 'N', NULL, 'Y'),
  (3, 1618, '30.05.2023', 0, 'Y', NULL, 'N'),
  (4, 1204, '01.06.2023', 0, 'Y', 'Hearing loop', 'N'),
  (5, 1790, '20.07.2023', 2, 'Y', NULL, 'Y'),
  (6, 1502, '29.08.2023', 0, 'N', NULL, 'N');

CREATE TABLE helping_hours (
  entry integer NOT NULL PRIMARY KEY,
  helper integer,
  day_worked text,
  job_done text,
  time_given numeric,
  fares_claimed numeric
);
INSERT INTO helping_hours VALUES
  (1, 1618, '10.06.2023', 'Reed cutting', 5, 0),
  (2, 1502, '17.06.2023', 'Visitor centre desk', 3.5, 4.2),
  (3, 1204, '20.06.2023', 'Stuffing envelopes', 2, 0),
  (4, 1790, '08.07.2023', 'Butterfly count', 4, 6.8),
  (5, 1618, '15.07.2023', 'Fence repair', 6, 0),
  (6, 1733, '12.03.2022', 'Litter pick', 2.5, 3.1);

CREATE TABLE grants_given (
  entry integer NOT NULL PRIMARY KEY,
  given_to text,
  purpose text,
  sum_given numeric,
  day_paid text,
  approved_by integer
);
INSERT INTO grants_given VALUES
  (1, 'Eelbrook Primary School', 'Pond nets', 150, '11.03.2021', 1204),
  (2, 'Saltby Scouts', 'Nest boxes', 220, '02.10.2021', 1204),
  (3, 'Fen Moth Group', 'Light trap', 340, '19.04.2022', 1502),
  (4, 'Otterley Allotments', 'Hedge plants', 180, '07.11.2022', 1618),
  (5, 'Withyford College', 'Student survey', 500, '23.02.2023', 1502),
  (6, 'Teal End Playgroup', 'Coach hire', 120, '15.06.2023', 1204);
