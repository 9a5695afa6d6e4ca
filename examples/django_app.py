"""The check-in routes on Django, with check-ins and points in Django's own database.

Run `python django_app.py migrate`, then `createsuperuser` and `runserver`, and sign in at /login.
"""

import os
from typing import Any

import daybits as db
import django
from django.conf import settings
from django.core import management
from django.db import connection, models, transaction
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.module_loading import import_string
from django.views.decorators.csrf import csrf_exempt

LOGIN_PAGE = '<form method="post">{% csrf_token %}{{ form }}<button>Sign in</button></form>'
settings.configure(
    SECRET_KEY=os.environ.get("SECRET_KEY", "for loopback only"),
    ALLOWED_HOSTS=["localhost", "127.0.0.1"],
    ROOT_URLCONF=__name__,
    TIME_ZONE=os.environ.get("TIME_ZONE", "UTC"),
    LOGIN_REDIRECT_URL="/api/check-ins",
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ["auth", "contenttypes", "sessions"]],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": "check-ins.db",
            # Without it, one of two transactions that read and then write fails at once.
            "OPTIONS": {"transaction_mode": "IMMEDIATE"},
        }
    },
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {
                "loaders": [("django.template.loaders.locmem.Loader", {"login": LOGIN_PAGE})]
            },
        }
    ],
)
django.setup()


class Credit(models.Model):
    user = models.ForeignKey("auth.User", models.CASCADE)
    reward = models.CharField(max_length=200)
    points = models.PositiveIntegerField()

    class Meta:
        app_label = "wallet"
        unique_together = ("user", "reward")


def pay(uid: int, reward: db.Reward) -> None:
    # The savepoint keeps a failed payment from spoiling the check-in's transaction.
    with transaction.atomic():
        Credit.objects.get_or_create(
            user_id=uid, reward=reward.id, defaults={"points": reward.points}
        )


def this_threads_connection() -> Any:
    connection.ensure_connection()
    return connection.connection


# On another database, this is SqlStore.postgres or SqlStore.mysql.
store = db.SqlStore.sqlite(this_threads_connection)
check_ins = db.CheckIns(store, "sign:{uid}:{yyyyMM}", points=[5, 5, 10, 10, 15, 15, 50])
routes = db.Routes(check_ins, settings.TIME_ZONE, pay, secret=settings.SECRET_KEY)


def respond(request: HttpRequest) -> HttpResponse:
    uid, query, sent = request.user.pk, request.GET.urlencode(), request.read(1025)
    # The check-in and its points are committed together.
    with transaction.atomic():
        status, headers, body = routes.respond(
            request.method, uid, query, request.content_type, sent
        )
        if status == 503:
            transaction.set_rollback(True)
    return HttpResponse(body, status=status, headers=headers)


# Django's auth views can be imported only after django.setup().
login = import_string("django.contrib.auth.views.LoginView").as_view(template_name="login")
urlpatterns = [
    # The routes take only application/json, which another site's form cannot send. So they need no
    # CSRF token, as long as your CORS settings let no untrusted origin send credentials.
    path("api/check-ins", csrf_exempt(respond)),
    path("login", login),
]


def create_tables(**_: object) -> None:
    """In a project, these are two migrations."""
    store.create()
    if Credit._meta.db_table not in connection.introspection.table_names():
        with connection.schema_editor() as editor:
            editor.create_model(Credit)


if __name__ == "__main__":
    models.signals.post_migrate.connect(create_tables)
    management.execute_from_command_line()
