"""Lists the addresses of what follows the events."""

from django.urls import path

from judger.server.afterwards import gradebook, sources

urlpatterns = [
    path("organiser/gradebook/", gradebook.gradebook, name="gradebook"),
    path("organiser/events/<event:slug>/sources/", sources.sources, name="event-sources"),
    path("organiser/events/<event:slug>/sources/order", sources.order, name="order-sources"),
    path("organiser/events/<event:slug>/sources.zip", sources.download, name="download-sources"),
]
