"""`VADImputer`, under the name that pickled pipelines know it by."""

from vadviz.impute.imputer import VADImputer as VADImputer
