-- Invented: Quadrangle, a modern student information system for schools.

create table staff_members (
  id integer primary key,
  honorific text,
  first_name text not null,
  last_name text not null,
  short_code text unique,
  work_email text not null unique,
  personal_email text,
  position text not null check (position in ('principal', 'department_head', 'teacher', 'teaching_assistant', 'office')),
  hired_on date,
  can_sign_in boolean not null default true
);

create table homerooms (
  id integer primary key,
  name text not null unique,
  grade_level integer not null,
  advisor_id integer references staff_members (id),
  room text
);

create table students (
  id integer primary key,
  admission_number text not null unique,
  first_name text not null,
  middle_names text,
  last_name text not null,
  preferred_name text,
  birth_date date not null,
  gender text check (gender in ('female', 'male', 'other')),
  homeroom_id integer references homerooms (id),
  enrolment_status text not null default 'applicant' check (enrolment_status in ('applicant', 'enrolled', 'withdrawn')),
  joined_on date,
  left_on date,
  free_meals_eligible boolean not null default false,
  photo_consent boolean not null default false
);

create table guardians (
  id integer primary key,
  student_id integer not null references students (id),
  full_name text not null,
  relationship text not null check (relationship in ('mother', 'father', 'step_parent', 'grandparent', 'foster_carer', 'other')),
  has_legal_responsibility boolean not null default false,
  contact_priority integer not null default 1,
  email text,
  mobile_phone text,
  daytime_phone text,
  home_address text,
  preferred_language text not null default 'en'
);

create table subjects (
  id integer primary key,
  code text not null unique,
  title text not null,
  faculty text,
  compulsory boolean not null default false
);

create table course_sections (
  id integer primary key,
  subject_id integer not null references subjects (id),
  label text not null,
  school_year text not null,
  teacher_id integer not null references staff_members (id),
  assistant_id integer references staff_members (id),
  room text,
  capacity integer
);

create table enrolments (
  id integer primary key,
  student_id integer not null references students (id),
  course_section_id integer not null references course_sections (id),
  starts_on date not null,
  ends_on date,
  created_at datetime not null default current_timestamp
);

create table attendance_codes (
  id integer primary key,
  name text not null unique,
  counts_as_present boolean not null
);

create table attendance_marks (
  id integer primary key,
  student_id integer not null references students (id),
  school_day date not null,
  session text not null check (session in ('morning', 'afternoon')),
  attendance_code_id integer not null references attendance_codes (id),
  minutes_late integer,
  note text,
  guardian_notified boolean not null default false,
  recorded_by_id integer references staff_members (id)
);

create table report_grades (
  id integer primary key,
  student_id integer not null references students (id),
  course_section_id integer not null references course_sections (id),
  term text not null check (term in ('autumn', 'spring', 'summer')),
  score_percent numeric,
  letter_grade text,
  target_grade text,
  effort_rating integer,
  teacher_comment text,
  published boolean not null default false,
  updated_at datetime not null default current_timestamp
);

create table behaviour_incidents (
  id integer primary key,
  student_id integer not null references students (id),
  reported_by_id integer not null references staff_members (id),
  occurred_on date not null,
  severity text not null check (severity in ('minor', 'moderate', 'serious')),
  comment text
);

insert into staff_members (id, first_name, last_name, short_code, work_email, position) values
  (1, 'Rowena', 'Maddox', 'RMA', 'rmaddox@example.org', 'principal'),
  (2, 'Piers', 'Rudge', 'PRU', 'prudge@example.org', 'office');

insert into attendance_codes (id, name, counts_as_present) values
  (1, 'Present', 1),
  (2, 'Late', 1),
  (3, 'School trip', 1),
  (4, 'Illness', 0),
  (5, 'Medical appointment', 0),
  (6, 'Approved holiday', 0),
  (7, 'Unauthorised absence', 0);
