"""schemathesis sends the API what its schema allows and what it does not, without a network."""

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from studies.accounts.tokens import create_token
from studies.analysis.runs import analyse_now
from studies.rating.simulate import simulate

CHECKS = [schemathesis.checks.not_a_server_error, status_code_conformance, response_schema_conformance]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_api_answers_anything_as_its_schema_says(make_study, owner):
    running, draft = make_study(), make_study(launch=False)
    simulate(study=running, seed=0)
    analyse_now(study=running)
    # Its WSGI client asks for gzip, but does not unpack it.
    headers = {
        "Authorization": f"Bearer {create_token(user=owner, name='fuzz')}",
        "Accept-Encoding": "identity",
    }
    schema = schemathesis.openapi.from_wsgi("/api/schema/", get_wsgi_application(), headers=headers)
    operations = [found.ok() for found in schema.get_all_operations()]
    assert len(operations) > 10
    # Deleting comes last, so that the others have studies to work on.
    for operation in sorted(operations, key=lambda one: (one.method == "delete", -len(one.path))):
        cases = st.one_of(
            [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
        )

        @settings(max_examples=25, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(cases, st.sampled_from([running.slug, draft.slug]))
        def try_one(case, slug):
            if "slug" in (case.path_parameters or {}):
                case.path_parameters["slug"] = slug
            case.call_and_validate(headers=headers, checks=CHECKS)

        try_one()
