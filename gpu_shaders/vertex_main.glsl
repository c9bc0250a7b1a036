void main()
{
  sn_instance = sn_first_instance + gl_InstanceID;
  sn_load_instance(sn_instance);
  MyPosition = sn_in_position;
  MyNormal = sn_in_normal;

  gl_Position = MyVert();
  /* A hair towards the viewer, to win against the real mesh underneath. */
  gl_Position.z -= sn_frame.settings.y * gl_Position.w;

  sn_color = MyColor;
  sn_view_position = (MyViewMat * (MyXformMat * vec4(MyPosition, 1.0))).xyz;
  sn_view_normal = sn_to_view(sn_unit(MyNormalMat * MyNormal));
}
