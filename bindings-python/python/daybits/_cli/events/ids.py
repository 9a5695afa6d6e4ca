"""The column of ids. In a CSV file they are numbers only if none is changed by that."""

NOT_A_NUMBER = "an id is no plain number"

# Numbers load faster than text. The first id such as 007 ends the attempt.
NUMBER = "TRY_CAST(uid AS BIGINT) AS number"
AS_NUMBERS = f"CASE WHEN CAST(number AS VARCHAR) = uid THEN number ELSE error('{NOT_A_NUMBER}') END"

# A spreadsheet saves a long number as 1.23457E+15, which makes one user of many.
AS_TEXT = r"""CASE
    WHEN contains(uid, 'E+') AND regexp_full_match(uid, ' *\d([.,]\d+)?E\+\d+ *')
    THEN error('a spreadsheet has rounded the id ' || uid || ': save the ids as text')
    WHEN uid LIKE ' %' OR uid LIKE '% ' THEN trim(uid)
    ELSE uid END"""
