"""The column of ids. In a CSV file they are numbers only if none is changed by that."""

NOT_A_NUMBER = "an id is no plain number"

# Numbers load faster than text. The first id such as 007 ends the attempt.
NUMBER = "TRY_CAST(uid AS BIGINT) AS number"
# pandas saves 7 as 7.0 once a column has an empty cell. A float holds 15 digits for certain.
IS_WHOLE_FLOAT = r"uid LIKE '%.0' AND regexp_full_match(uid, '(0|-?[1-9]\d{0,14})\.0')"
AS_NUMBERS = f"""CASE
    WHEN CAST(number AS VARCHAR) = uid THEN number
    WHEN {IS_WHOLE_FLOAT} THEN number
    ELSE error('{NOT_A_NUMBER}') END"""

# A spreadsheet saves a long number as 1.23457E+15, which makes one user of many.
AS_TEXT = rf"""CASE
    WHEN contains(uid, '+') AND regexp_full_match(uid, ' *\d([.,]\d+)?[Ee]\+\d+ *')
    THEN error('a spreadsheet has rounded the id ' || uid || ': save the ids as text')
    WHEN {IS_WHOLE_FLOAT} THEN uid[:-3]
    WHEN uid LIKE ' %' OR uid LIKE '% ' THEN trim(uid)
    ELSE uid END"""
