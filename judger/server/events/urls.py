"""Lists the addresses of events."""

from django.urls import path, register_converter
from django.urls.converters import StringConverter

from judger.server.config import EVENT_KEY
from judger.server.events import organiser, views


class _Slug(StringConverter):
    regex = rf"{EVENT_KEY}(?:\.[0-9]{{1,18}})?"


register_converter(_Slug, "event")

urlpatterns = [
    path("events/", views.events, name="events"),
    path("events/<event:slug>/", views.event, name="event"),
    path("events/<event:slug>/position", views.position, name="event-position"),
    path("events/<event:slug>/screen/", views.screen, name="event-screen"),
    path("events/<event:slug>/screen/<slug:name>", views.game, name="event-game"),
    path("events/<event:slug>/maps.zip", views.maps, name="event-maps"),
    path("events/<event:slug>/site/<path:name>", views.site, name="event-site"),
    path("events/<event:slug>/feedback/<int:team>.zip", views.feedback, name="event-feedback"),
    path("organiser/events/", organiser.manage, name="manage-events"),
    path("organiser/events/new", organiser.edit, name="new-event"),
    path("organiser/events/<event:key>/edit", organiser.edit, name="edit-event"),
    path("organiser/events/<event:slug>/change", organiser.change, name="change-event"),
    path("organiser/events/<event:slug>/present", organiser.present, name="present-event"),
    path("organiser/events/<event:slug>/marks.csv", organiser.marks, name="event-marks"),
]
