"""Lists the addresses of the Start page and the workshop."""

from django.urls import path

from judger.server.workshop import actions, views

urlpatterns = [
    path("start/", views.start, name="start"),
    path("workshop/", views.latest_draft, name="workshop"),
    path("workshop/<slug:language>/", views.workshop, name="draft"),
    path("workshop/<slug:language>/state", actions.state, name="draft-state"),
    path("workshop/<slug:language>/mybot.zip", actions.download, name="draft-download"),
    path("workshop/<slug:language>/save", actions.save, name="draft-save"),
    path("workshop/<slug:language>/keep", actions.keep, name="draft-keep"),
    path("workshop/<slug:language>/rename", actions.rename, name="draft-rename"),
    path("workshop/<slug:language>/delete", actions.delete, name="draft-delete"),
    path("workshop/<slug:language>/start-again", actions.start_again, name="draft-start-again"),
    path("workshop/<slug:language>/play", actions.play, name="draft-play"),
    path("workshop/<slug:language>/submit", actions.submit, name="draft-submit"),
    path("practice/<id:pk>/", views.replay, name="practice"),
]
