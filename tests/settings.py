"""The site's settings, with all state in a scratch folder that goes when the process ends."""

import atexit
import os
import shutil
import tempfile

SCRATCH = tempfile.mkdtemp(prefix="raterlab-test-")
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
for name in [name for name in os.environ if name.startswith("RATERLAB_")] + ["DATABASE_URL", "REDIS_URL"]:
    if name != "RATERLAB_REFERENCE_DATA":
        os.environ.pop(name, None)
os.environ["RATERLAB_DATA"] = SCRATCH
if os.environ.get("TEST_DATABASE") == "postgres":
    # conftest.py starts the server and fills in its address.
    os.environ["DATABASE_URL"] = "postgres://postgres@127.0.0.1/raterlab"

from annotation_site.settings import *  # noqa: E402, F403
from annotation_site.settings import DATABASES  # noqa: E402

if not os.environ.pop("DATABASE_URL", None):
    # A file, as in real use: threads lock an in-memory database differently.
    DATABASES["default"]["TEST"] = {"NAME": f"{SCRATCH}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
