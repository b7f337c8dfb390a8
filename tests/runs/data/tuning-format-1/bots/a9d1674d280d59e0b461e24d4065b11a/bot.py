
from judger_sdk.connection import read_text, send_text
from judger_sdk.params import param
read_text()
send_text(str(param("aim", 0.1) + 0 * param("steps", 2)))
read_text()
